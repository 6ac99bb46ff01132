-- Carries out the steps in $RAILYARD_STEPS with Neovim's own client, and prints each result as a
-- line of JSON. Neovim works out the positions that it sends, and those that it is given.

---@class Step
---@field file string
---@field action string A method after "textDocument/", or "type".
---@field after string The cursor goes just after the first place that has this text.
---@field text string What to type there, or the new name.

local PATIENCE = 20000
local published = {}

local client_id = vim.lsp.start_client({
  cmd = { vim.env.RAILYARD, "lsp" },
  root_dir = vim.fn.getcwd(),
  flags = { debounce_text_changes = 0 },
  handlers = {
    ["textDocument/publishDiagnostics"] = function(err, result, context, config)
      vim.lsp.diagnostic.on_publish_diagnostics(err, result, context, config)
      published[vim.uri_to_bufnr(result.uri)] = result.version
    end,
  },
})

local function await_diagnostics()
  local buffer = vim.api.nvim_get_current_buf()
  local function is_current()
    return published[buffer] ~= nil and published[buffer] == vim.lsp.util.buf_versions[buffer]
  end
  assert(vim.wait(PATIENCE, is_current, 5), "no diagnostics came")
end

---@param step Step
---@return integer row, integer column Both count from 0, the column in bytes.
local function go_to(step)
  vim.api.nvim_set_current_buf(vim.fn.bufadd(step.file))
  vim.lsp.buf_attach_client(0, client_id)
  await_diagnostics()
  for row, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, true)) do
    local _, last = line:find(step.after, 1, true)
    if last then
      vim.api.nvim_win_set_cursor(0, { row, last })
      return row - 1, last
    end
  end
  error("no line has " .. step.after)
end

---@return table<string, string> texts By file name.
local function changed_texts()
  local texts = vim.empty_dict()
  for _, buffer in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
    vim.lsp.buf_attach_client(buffer.bufnr, client_id)
    local lines = vim.api.nvim_buf_get_lines(buffer.bufnr, 0, -1, true)
    texts[vim.fn.fnamemodify(buffer.name, ":.")] = table.concat(lines, "\n")
  end
  return texts
end

---@param step Step
---@return any
local function perform(step)
  local row, column = go_to(step)
  if step.action == "type" then
    vim.api.nvim_buf_set_text(0, row, column, row, column, { step.text })
    await_diagnostics()
    return vim.tbl_map(function(found)
      return ("%d:%d: %s"):format(found.lnum + 1, found.col + 1, found.message)
    end, vim.diagnostic.get(0))
  end
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  params.newName = step.text
  params.options = { tabSize = 4, insertSpaces = true }
  if step.action == "references" then
    params.context = { includeDeclaration = true }
  end
  local client = vim.lsp.get_client_by_id(client_id)
  local answer = client.request_sync("textDocument/" .. step.action, params, PATIENCE, 0)
  if answer.err or not answer.result then
    return answer.err and answer.err.message or vim.NIL
  elseif step.action == "rename" then
    vim.lsp.util.apply_workspace_edit(answer.result, "utf-16")
    return changed_texts()
  elseif step.action == "formatting" then
    vim.lsp.util.apply_text_edits(answer.result, vim.fn.bufnr(), "utf-16")
    return changed_texts()
  elseif step.action == "definition" or step.action == "references" then
    local locations = answer.result.uri and { answer.result } or answer.result
    return vim.fn.sort(vim.tbl_map(function(item)
      return ("%s:%d:%d"):format(vim.fn.fnamemodify(item.filename, ":."), item.lnum, item.col)
    end, vim.lsp.util.locations_to_items(locations, "utf-16")))
  end
  return answer.result
end

vim.o.hidden, vim.o.virtualedit = true, "onemore"
for _, step in ipairs(vim.fn.json_decode(vim.env.RAILYARD_STEPS)) do
  io.stdout:write(vim.fn.json_encode(perform(step)), "\n")
end
