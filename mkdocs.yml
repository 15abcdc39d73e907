# `make docs` builds the site. scripts/build_site.py gathers the pages and the files that they link to.
site_name: splh-bench
use_directory_urls: false
theme:
  name: material
  font: false  # it would be fetched from elsewhere
  features: [navigation.sections, content.code.copy]
plugins:
  - search:
      separator: '[\s\-,:=/()]+|\.(?!\d)'
extra_javascript: [docs/search.js]
markdown_extensions: [tables, toc, md_in_html]
not_in_nav: |
  /results/
  /tests/
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Home: README.md
  - Findings: docs/findings.md
  - Guides:
      - docs/guides/reproduce.md
      - docs/guides/sweep.md
      - docs/guides/add-a-method.md
      - docs/guides/results-section.md
      - docs/guides/co-author.md
      - docs/guides/streams.md
      - docs/guides/rankings.md
      - docs/guides/own-data.md
      - docs/guides/score-codes.md
      - docs/guides/cross-modal.md
      - docs/guides/cluster.md
      - docs/guides/extend.md
  - Reference:
      - docs/reference/commands.md
      - docs/reference/command-line.md
      - docs/reference/data.md
      - docs/reference/protocol.md
      - docs/reference/methods.md
      - docs/reference/plug-ins.md
      - docs/reference/python.md
      - docs/reference/glossary.md
  - Project:
      - docs/changelog.md
      - docs/speed.md
      - docs/design.md
