format: 1
title: Lab 5
extends: base.yaml
without: ["*+dropped"]
hide: ["*+strong"]
arch: x86_64
cc: gcc
cpus: {riscv64: {cflags: -mno-relax}}
dialect: {archive-search: earlier}
ignore: [table.*]
handout: {sections: [.text, .data, .bss]}
limits: {seconds: 30, memory_mb: 512, processes: 64, disk_mb: 64, output_kb: 1024}
build: {linker: linker.sh, seconds: 60, memory_mb: 1024}
helpers: [ld.bfd]
adapter: {arguments: "{output} {inputs}", output: "{output}", abort_is_refusal: true}
stages:
  names:
    title: Resolving names
    needs: basics
    points: 2
    cases:
      - {spec: cases.yaml+strong, enforce: [table.symbols]}
      - {spec: cases.yaml+twice, points: 4.5, twin: "*call"}
