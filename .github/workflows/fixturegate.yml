name: fixturegate
on: # zizmor: ignore[dangerous-triggers] The pull request's code is never checked out or run.
  pull_request:
    types: [opened, reopened, synchronize, edited, closed]
  issue_comment:
    types: [created, edited, deleted]
  merge_group:
permissions: {}
jobs:
  review:
    if: >-
      github.event_name != 'issue_comment' || github.event.issue.pull_request &&
      (contains(github.event.comment.body, 'fixturegate') ||
      contains(github.event.changes.body.from, 'fixturegate'))
    runs-on: ubuntu-latest
    concurrency: fixturegate-${{ github.event.number || github.event.issue.number || github.ref }}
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
