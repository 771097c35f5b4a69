---
# How ./check runs ansible-lint: with no download, and with warnings as errors.
offline: true
strict: true
profile: production
