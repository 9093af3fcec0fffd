# Lints the flows of a pull request, and comments what it changes. It needs no AWS access.
# Copy it to .github/workflows/, and set the repository variables CONNECTFLOW_GIT (the URL of
# connectflow's repository) and CONNECTFLOW_REV (a commit of it).
name: Flows

on:
  pull_request:
    paths: [flows/**]

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: .base
          persist-credentials: false

      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/connectflow
          key: connectflow-${{ vars.CONNECTFLOW_REV }}
      - if: steps.cache.outputs.cache-hit != 'true'
        env:
          URL: ${{ vars.CONNECTFLOW_GIT }}
          REV: ${{ vars.CONNECTFLOW_REV }}
        run: cargo install --locked --git "$URL" --rev "$REV" connectflow

      - run: connectflow lint flows --format github

      - name: Compare with the base
        run: |
          mkdir -p .base/flows
          # Exit code 1 only says that there are differences.
          connectflow diff flows --base .base/flows --format markdown >diff.md || [ $? -eq 1 ]
          cat diff.md >>"$GITHUB_STEP_SUMMARY"

      # The token of a pull request from a fork may not comment.
      - if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file diff.md --edit-last --create-if-none
