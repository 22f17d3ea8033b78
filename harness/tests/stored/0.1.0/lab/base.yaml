format: 1
cflags: -fno-asynchronous-unwind-tables -fcf-protection=none
stages:
  basics:
    cases: [cases.yaml+call, cases.yaml+dropped]
