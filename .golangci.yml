version: "2"

run:
  tests: true
  timeout: 20m

linters:
  default: standard
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - gosec
    - intrange
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      # Closing what was only read, and cleaning up, leave nothing to do on failure.
      exclude-functions:
        - (*os.File).Close
        - (*os.Root).Close
        - (io.Closer).Close
        - (io/fs.File).Close
        - (*database/sql.DB).Close
        - (*database/sql.Rows).Close
        - (*github.com/ctxstat/ctxstat/store.DB).Close
        - os.Remove
        - os.RemoveAll
        # Prompts and messages: there is nowhere left to report a failure.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gosec:
      excludes:
        - G101 # a token here is a unit of text
        - G104 # errcheck does this
        - G115 # counts are bounded where they are read
        - G304 # opening the files that a user names is the program's job
        - G703 # likewise
        - G404 # no randomness here guards anything
    nolintlint:
      require-explanation: true
      require-specific: true

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/ctxstat

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
