# conda env create -f environment.yml && conda activate toollab && toollab start
name: toollab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - ollama=*=cpu*  # plain "ollama" picks a CUDA build of 600 MB
  - pip
  - pip:  # conda-forge's openai is a major version behind, so the project comes through pip
      - -e .
