vim.bo.commentstring = "// %s"

-- One tree over a whole model is slow to build. The server's semantic tokens colour larger files.
local LARGEST_PARSED_FILE = 1024 * 1024

local bytes = vim.api.nvim_buf_get_offset(0, vim.api.nvim_buf_line_count(0))
if bytes <= LARGEST_PARSED_FILE and vim.treesitter.language.add("mlir") then
  vim.treesitter.start()
  vim.wo[0][0].foldexpr = "v:lua.vim.treesitter.foldexpr()"
end
