- id: git-describe-change
  name: Suggest a commit subject
  entry: hooks/shim prepare-commit-msg
  language: script
  stages: [prepare-commit-msg]
  always_run: true
- id: git-describe-change-require-save
  name: Abort if the suggested subject was not saved
  entry: hooks/shim commit-msg
  language: script
  stages: [commit-msg]
  always_run: true
