# Replays every recording in recordings/ at three budgets. Copy it to .github/workflows/, and set
# GIT and REV below to the Farfield that your game is built with.
# A game with mechanics of its own builds its own binary with `farfield_cli::main_with` instead.
# Status 4 after an update means that the rules have changed: make each recording anew with
# `farfield replay OLD --save NEW`, read what it says has changed, and commit NEW in place of OLD.
name: Replay
on: [push, pull_request]
permissions:
  contents: read
jobs:
  replay:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Install farfield
        env:
          GIT: https://example.com/farfield.git
          REV: the-commit-that-you-use
        run: cargo install --locked --git "$GIT" --rev "$REV" farfield-cli
      - name: Replay
        run: |
          for recording in recordings/*.farfield; do
            for budget in 1 8 unlimited; do
              farfield replay "$recording" --budget "$budget"
            done
          done
