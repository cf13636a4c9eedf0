# The repository gates its own fixtures, with the code in the checkout. Run `make setup` first.
repos:
  - repo: local
    hooks:
      - id: fixturegate
        name: fixturegate
        entry: .venv/bin/fixturegate check --fix --staged
        language: system
        always_run: true
        require_serial: true
