site_name: fewlabel
theme:
  font: false
markdown_extensions: [tables, pymdownx.superfences]
validation:
  anchors: warn
  omitted_files: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: { warnings: false }
            docstring_section_style: list
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_bases: false
            merge_init_into_class: true
            heading_level: 3
            inherited_members: true
            filters: ["!^_", "!^(take_table|take_labels|estimates|class_names|class_list|task|decision_costs)$"]
nav:
  - index.md
  - zh/index.md
  - Label:
      - page.md
      - labeling.md
      - classes.md
  - Know when to stop:
      - stopping.md
  - Get the answer:
      - fill.md
      - answers.md
      - clustering.md
  - Put it to work:
      - models.md
      - evaluation.md
      - scale.md
  - Your data:
      - files.md
      - encoders.md
      - sequences.md
  - Methods:
      - methods/choosing.md
      - methods/auto.md
      - methods/graph.md
      - methods/generative.md
      - methods/hmm.md
      - methods/kernel.md
      - methods/svm.md
      - methods/pseudo-labeling.md
      - methods/ensembles.md
      - methods/regression.md
  - Reference:
      - json.md
      - api.md
      - benchmarks.md
