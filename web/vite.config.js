import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vite";

/** Writes the licence of every package that the page is built from beside the bundle. */
function notices() {
  const read = (...path) => readFileSync(join(import.meta.dirname, ...path), "utf8");
  const notice = ([folder, { version, license }]) => {
    const name = folder.split("node_modules/").at(-1);
    const { repository } = JSON.parse(read(folder, "package.json"));
    const files = readdirSync(join(import.meta.dirname, folder));
    const text = files.filter((file) => /^licen[cs]e/i.test(file)).map((file) => read(folder, file));
    const source = repository?.url ?? repository ?? `the npm package ${name}`;
    return [`${name} ${version} (${license})\nSource: ${source}`, ...text].join("\n\n");
  };
  return {
    name: "notices",
    generateBundle() {
      const shipped = Object.entries(JSON.parse(read("package-lock.json")).packages).filter(
        ([folder, entry]) => folder && !entry.dev && !folder.includes("@types/"),
      );
      const parts = [
        "The Tickwise editor includes these packages. It uses elkjs unmodified, under EPL-2.0.",
        ...shipped.map(notice),
      ];
      const source = parts.join(`\n\n${"-".repeat(79)}\n\n`);
      this.emitFile({ type: "asset", fileName: "THIRD-PARTY-NOTICES.txt", source });
    },
  };
}

// One script and one style sheet, with the font and the layout worker inside them, so that a page
// can also be written out as a single file.
export default defineConfig({
  base: "./",
  plugins: [notices()],
  test: { setupFiles: "src/testing/browser.ts", isolate: false, maxWorkers: 1 },
  build: {
    outDir: "../src/tickwise/editor/static",
    // The names are fixed, and emptying the folder would break a page that loads meanwhile.
    emptyOutDir: false,
    assetsInlineLimit: () => true,
    chunkSizeWarningLimit: 4000,
    modulePreload: false,
    reportCompressedSize: false,
    rolldownOptions: {
      checks: { moduleLevelDirective: false },
      output: { entryFileNames: "page.js", assetFileNames: "page[extname]" },
    },
  },
});
