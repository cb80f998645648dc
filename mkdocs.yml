site_name: Tyndall
site_description: A renderer for light in fog
exclude_docs: "*.py"
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  anchors: warn
nav:
  - index.md
  - Tutorials:
      - tutorial-interior.md
      - tutorial-torch.md
      - tutorial-pairs.md
  - Guides:
      - examples.md
      - first-picture.md
      - scene.md
      - files.md
      - coming-from.md
      - mist.md
      - animation.md
      - passes.md
      - data-sets.md
      - large-jobs.md
      - export.md
      - fit.md
      - serve.md
      - deploying.md
  - Reference:
      - keys.md
      - command-line.md
      - python.md
      - javascript.md
      - performance.md
  - How it works:
      - methods.md
      - real-time.md
      - surfaces.md
      - baked-light.md
      - voxels-and-cards.md
      - architecture.md
