name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - name: Keep etcd, Kubernetes and Helm between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/fairlead
          key: programs-${{ hashFiles('sandbox/src/main/java/fairlead/sandbox/programs/Release.java') }}
      - run: make test
        if: github.event_name == 'pull_request'
      - run: make test-all
        if: github.event_name != 'pull_request'
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-logs
          path: |
            */target/*-reports
            e2e/target/*/logs

  upgrade:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # The last release is built from the history.
          fetch-depth: 0
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - run: make upgrade-test
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: upgrade-logs
          path: e2e/target/upgrade/logs

  kind:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - name: Install kind
        run: |
          go install sigs.k8s.io/kind@v0.31.0
          echo "$(go env GOPATH)/bin" >>"$GITHUB_PATH"
      - name: Make room for six nodes
        run: sudo sysctl fs.inotify.max_user_instances=1024 fs.inotify.max_user_watches=524288
      - run: make e2e-kind
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: kind-logs
          path: e2e/target/kind/logs

  workflows:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
