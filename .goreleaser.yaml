# Builds the release archives into dist: goreleaser release --snapshot --clean
# The same commit and Go release give the same bytes.
version: 2
project_name: tactus

before:
  hooks:
    - deploy/extras bin/extras

builds:
  - main: ./cmd/tactus
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    # The go command stamps the version, from the tag or the commit.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s, -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    format_overrides:
      - goos: windows
        formats: [zip]
    builds_info: &executable
      owner: root
      group: root
      mode: 0755
      mtime: "{{ .CommitDate }}"
    # The research model stays out: it is not for commercial use.
    files:
      - src: "{LICENSE,NOTICE,README.md,CHANGELOG.md}"
        info: &plain
          <<: *executable
          mode: 0644
      - src: docs/*
        info: *plain
      - src: deploy/tactus.service
        info: *plain
      - src: deploy/tactusctl
        info: *executable
      - src: bin/extras/THIRD_PARTY_LICENSES
        strip_parent: true
        info: *plain
      - src: bin/extras/completions/*
        dst: completions
        info: *plain

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
