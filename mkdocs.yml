site_name: Gazeway
site_description: A highway simulator with a simulated human driver, for testing driver monitoring in closed loop
use_directory_urls: false  # so that the built site opens from disk

theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from elsewhere; Pygments colours the code instead
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight:
      noclasses: true
  - pymdownx.superfences
  - toc:
      permalink: "#"
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            extensions: [scripts/field_comments.py]
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_root_full_path: false
            show_source: false

validation:
  anchors: warn

nav:
  - Start:
      - Overview: index.md
      - Tutorial: tutorial.md
  - Test a driver monitor:
      - Assessing a monitor: assessment.md
      - Comparing and stressing: closed-loop.md
      - Sweeps: sweeps.md
  - Simulate and watch drives:
      - Scenarios: scenarios.md
      - OpenSCENARIO: openscenario.md
      - Datasets: datasets.md
      - The viewer: viewer.md
  - Analyse or plan a study:
      - Your own data: your-own-data.md
      - Measures: measures.md
      - Eye movements: eye-movements.md
      - Gaze models: gaze-models.md
      - Study design: study-design.md
  - Train an estimator or a policy:
      - Estimators and rules: estimators/README.md
      - Distraction: estimators/distraction.md
      - Awareness: estimators/awareness.md
      - Attentiveness: estimators/attentiveness.md
      - Gymnasium environments: environments.md
  - Model the driver:
      - The driver model: driver-model.md
      - Side tasks and trackers: side-tasks.md
      - Parameters: driver-parameters.md
      - Extending Gazeway: extending.md
  - Results:
      - How human is the driver?: validation.md
      - Checks of gaze and steering: gaze-and-steering-checks.md
      - Scores of the estimators: estimators/results.md
      - Performance: performance.md
  - Reference:
      - Functions: reference/functions.md
      - Results of functions: reference/results.md
      - Sensors: reference/sensors.md
      - What a mechanism sees: reference/mechanisms.md
      - Monitors and environments: reference/monitors.md
      - Gaze analysis: reference/analysis.md
      - Architecture: architecture.md
