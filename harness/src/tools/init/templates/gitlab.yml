variables:
  # The git URL of shakedown: set it here, or among the project's CI/CD variables.
  # SHAKEDOWN_GIT: URL
  SHAKEDOWN_PROJECT: "{{project}}"

firmware:
  stage: build
  image: "{{image}}"
  script:
    - "{{build}}"
  artifacts:
    # All that was built. Naming only the image under `paths` is quicker.
    untracked: true
    expire_in: 1 day

# Downloads shakedown's release. Only where there is none, it is built with this image's Rust.
shakedown:
  stage: build
  image: rust:1-trixie
  cache: { key: shakedown, paths: [.shakedown-tool] }
  script:
    - source=$(mktemp -d)
    - git clone --depth 1 "${SHAKEDOWN_GIT:?set this variable}" "$source"
    - bash "$source/packaging/install.sh" .shakedown-tool
  artifacts: { paths: [.shakedown-tool/bin], expire_in: 1 day }

scenarios:
  stage: test
  image: buildpack-deps:trixie
  needs: [firmware, shakedown]
  # So many machines share the scenarios.
  parallel: 2
  script:
    - >-
      .shakedown-tool/bin/shakedown run --no-build --project "$SHAKEDOWN_PROJECT"
      --shard "${CI_NODE_INDEX:-1}/$CI_NODE_TOTAL" --report "shakedown-shards/${CI_NODE_INDEX:-1}"
  artifacts: { when: always, paths: [shakedown-shards], expire_in: 1 day }

report:
  stage: test
  image: buildpack-deps:trixie
  needs: [scenarios, shakedown]
  when: always
  script:
    - .shakedown-tool/bin/shakedown report merge shakedown-shards --out shakedown-report --junit junit.xml
  artifacts:
    when: always
    paths: [shakedown-report]
    reports: { junit: junit.xml }
