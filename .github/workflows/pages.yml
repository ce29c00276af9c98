# Publishes the site, with the model answers.
# In the repository's settings, set Pages → Source to GitHub Actions, and then run this by hand.
name: Site
on:
  workflow_dispatch:
    inputs:
      through:
        description: The last lesson to publish. Leave it empty for all.
permissions:
  contents: read
concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: python start.py site _site --answers-through all ${THROUGH:+--through "$THROUGH"}
        env:
          THROUGH: ${{ inputs.through }}
      - uses: actions/upload-pages-artifact@v5

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
