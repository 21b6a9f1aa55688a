- id: mlir-analyzer
  name: mlir-analyzer
  description: Checks the types and shapes in MLIR files.
  entry: mlir-analyzer check
  language: python
  files: (?i)\.(mlir|ttir|ttgir)$
  # One process already uses every core.
  require_serial: true
- id: mlir-analyzer-fmt
  name: mlir-analyzer fmt
  description: Formats MLIR files, changing only white space.
  entry: mlir-analyzer fmt
  language: python
  files: (?i)\.(mlir|ttir|ttgir)$
  require_serial: true
