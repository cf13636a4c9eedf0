name: fixturegate
description: Review changed LLM fixtures in a comment, and hold the merge until each has a verdict.
branding:
  icon: check-square
  color: green

inputs:
  token:
    description: Reads the repository, writes the comment and posts the commit status.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install fixturegate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        venv="$RUNNER_TEMP/fixturegate"
        "$PYTHON" -I -m venv --clear "$venv"
        install=("$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check --no-compile --no-deps)
        "${install[@]}" --require-hashes --only-binary :all: --requirement "$GITHUB_ACTION_PATH/bot/requirements.txt"
        "${install[@]}" --no-index --no-build-isolation "$GITHUB_ACTION_PATH"

    - name: Review the fixtures
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        "$RUNNER_TEMP/fixturegate/bin/python" -I "$RUNNER_TEMP/fixturegate/bin/fixturegate-bot"
