---@type vim.lsp.Config
return {
  cmd = { "mlir-analyzer" },
  filetypes = { "mlir" },
  root_markers = { "mlir-analyzer.toml", ".git" },
}
