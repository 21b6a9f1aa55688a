-- Runs in a headless Neovim that has editors/neovim on its runtime path.
local PAD_ROW = 2

local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 20), "timed out waiting for " .. what)
end

local function assert_contains(text, part)
  assert(text:find(part, 1, true), ("expected %q in %q"):format(part, text))
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

local function column_of(part)
  return vim.fn.getline(PAD_ROW + 1):find(part, 1, true) - 1
end

local function highlights_and_folds()
  vim.treesitter.get_parser():parse(true)
  local expected = { ["%padded"] = "variable", ["tosa.pad"] = "function.builtin", ["tensor"] = "type.builtin" }
  for part, capture in pairs(expected) do
    local captures = vim.treesitter.get_captures_at_pos(0, PAD_ROW, column_of(part))
    assert(captures[#captures].capture == capture, part .. " is " .. vim.inspect(captures))
  end
  vim.wo.foldmethod = "expr"
  wait_for("the function's fold", function()
    return vim.fn.foldlevel(PAD_ROW + 1) == 1
  end)
  vim.wo.foldenable = false
end

local function locals()
  local query = vim.treesitter.query.get("mlir", "locals")
  local definitions = {}
  for id, node in query:iter_captures(vim.treesitter.get_parser():parse()[1]:root(), 0) do
    if vim.startswith(query.captures[id], "local.definition") then
      table.insert(definitions, vim.treesitter.get_node_text(node, 0))
    end
  end
  assert(table.concat(definitions, " ") == "%image %zero %padding %padded %result", vim.inspect(definitions))
end

local function diagnostic()
  wait_for("a diagnostic", function()
    return #vim.diagnostic.get(0) > 0
  end)
  local found = vim.diagnostic.get(0)
  assert(#found == 1 and found[1].lnum == PAD_ROW, vim.inspect(found))
  assert_contains(found[1].message, "tensor<1x6xf32>")
end

local function hover()
  vim.api.nvim_win_set_cursor(0, { PAD_ROW + 1, column_of("%padded") })
  vim.lsp.buf.hover()
  wait_for("the hover's window", function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  assert_contains(text_of(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview)), "tensor<1x6xf32>")
end

local function fix()
  vim.api.nvim_win_set_cursor(0, { PAD_ROW + 1, vim.diagnostic.get(0)[1].col })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.kind == "quickfix" and action.title:find("tensor<1x6xf32>", 1, true) ~= nil
    end,
  })
  wait_for("a clean file", function()
    return #vim.diagnostic.get(0) == 0
  end)
  assert_contains(text_of(0), "return %result : tensor<1x6xf32>")
end

for _, name in ipairs({ "a.MLIR", "a.ttir", "a.TTGIR" }) do
  assert(vim.filetype.match({ filename = name }) == "mlir", name)
end
vim.cmd.edit({ "tests/editors/stale-type.mlir" })
highlights_and_folds()
locals()
diagnostic()
hover()
fix()
print("Neovim: highlights, folds, locals, diagnostic, hover and fix work\n")
