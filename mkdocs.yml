site_name: gainwood
site_description: One readable decision tree from any table, with every number behind it shown.

# A built site asks nothing of any other host, and also opens from a folder.
theme:
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
plugins: [search, offline]
extra:
  polyfills: [javascripts/iframe-worker.js]
extra_javascript: [javascripts/tables.js]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

validation:
  invalid_links: true
  invalid_link_anchors: true

nav:
  - Home: index.md
  - Start:
      - Tutorial: tutorial.md
      - From spreadsheet to SQL: analyst.md
      - Python and scikit-learn: scikit-learn.md
      - Choosing a learner: learners.md
  - Topics:
      - The default tree: default-tree.md
      - Rates and the positive class: rates.md
      - Steering the tree: steering.md
      - C4.5: c45.md
      - CART: cart.md
      - Showing the work: explain.md
      - Homework: homework.md
      - The textbooks' examples: textbooks.md
      - Pictures and the report: pictures.md
      - The app: app.md
      - Quality: quality.md
      - Export: export.md
      - Files: files.md
      - Large tables: large-tables.md
  - Reference:
      - Commands: commands.md
      - Python reference: api.md
      - The model file: model-file.md
      - Speed: speed.md
      - Limits: limits.md
