import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

const textOnly = "Names come from users' files, so they must only ever be rendered as text.";

export default typescript.config(typescript.configs.strictTypeChecked, {
  languageOptions: { parserOptions: { projectService: true } },
  plugins: { "react-hooks": hooks },
  rules: {
    "react-hooks/rules-of-hooks": "error",
    "react-hooks/exhaustive-deps": "error",
    "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    "no-restricted-syntax": [
      "error",
      { selector: "JSXAttribute[name.name='dangerouslySetInnerHTML']", message: textOnly },
      { selector: "MemberExpression[property.name=/^(inner|outer)HTML$/]", message: textOnly },
    ],
  },
});
