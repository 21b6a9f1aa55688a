vim.filetype.add({
  extension = { mlir = "mlir", ttir = "mlir", ttgir = "mlir" },
  pattern = { [".*%.[mM][lL][iI][rR]"] = "mlir", [".*%.[tT][tT][gG]?[iI][rR]"] = "mlir" },
})
