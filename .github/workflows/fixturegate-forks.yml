# A fork's run has a read-only token. This one follows it with a token that can write, and takes
# nothing from it but the name of its branch.
name: fixturegate for forks
on: # zizmor: ignore[dangerous-triggers] No code and no artifact of the fork is used.
  workflow_run:
    workflows: [fixturegate]
    types: [completed]
permissions: {}
jobs:
  relay:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      (github.event.workflow_run.head_repository.full_name != github.repository ||
      github.event.workflow_run.actor.login == 'dependabot[bot]')
    runs-on: ubuntu-latest
    concurrency: fixturegate-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}
    permissions:
      contents: write # the verdicts, as git notes
      pull-requests: write # the comment
      statuses: write # the gate
    steps:
      # The default branch's copy of the action, so that no pull request is judged by its own code.
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: ./
