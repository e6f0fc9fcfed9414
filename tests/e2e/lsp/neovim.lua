-- Works Neovim as a user would, with its own client. The caller judges the files that it saves.

---@param what string
---@param is_done fun(): any
local function await(what, is_done)
  for _ = 1, 3000 do
    if is_done() then return end
    coroutine.yield()
  end
  error('gave up waiting for ' .. what)
end

---@param keys string
local function press(keys) vim.api.nvim_input(keys) end

---@return string
local function messages()
  return table.concat(vim.tbl_map(function(it) return it.message end, vim.diagnostic.get()), '\n')
end

local user = coroutine.create(function()
  press(':set expandtab | edit Main.jack<CR>')
  await('a warning', function() return messages():find('unknown subroutine `Output.printint`') end)

  vim.fn.search('printint')
  vim.lsp.buf.code_action({ apply = true })
  await('the quick fix', function() return messages() == '' end)

  press('odo ball.m<C-x><C-o>')
  await('the completion', function() return vim.api.nvim_get_current_line():find('move') end)
  press('(1, 2);<Esc>')
  await('the end of the line', function() return vim.fn.mode() == 'n' end)

  vim.fn.search('Ball\\.new')
  vim.lsp.buf.rename('Dot')
  await('the rename', function() return vim.uv.fs_stat('Dot.jack') end)
  vim.cmd.wall()

  await('the ROM words', function()
    local first = vim.lsp.codelens.get({ bufnr = 0 })[1]
    return first and first.lens.command.title:find('of 32,768')
  end)
  await('a clean program', function() return messages() == '' end)
  vim.cmd.quitall()
end)

assert(vim.uv.new_timer()):start(20, 20, vim.schedule_wrap(function()
  if coroutine.status(user) ~= 'suspended' then return end
  local is_well, why = coroutine.resume(user)
  if not is_well then
    io.stderr:write(why, '\n', messages(), '\n')
    vim.cmd.cquit()
  end
end))
