vim.lsp.enable("mlir_analyzer")
