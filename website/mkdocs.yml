site_name: Tickwise
docs_dir: ../docs
site_dir: ../dist/site
strict: true
validation: {omitted_files: warn, unrecognized_links: warn, anchors: warn}
hooks: [pages.py]
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}
