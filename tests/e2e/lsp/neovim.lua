-- Works Neovim as a user would, with its own client. The caller judges the files that it saves.

local function await(what, is_done)
  assert(vim.wait(60000, is_done, 20), 'gave up waiting for ' .. what)
end

local function headlines()
  return table.concat(vim.tbl_map(function(it) return it.message end, vim.diagnostic.get()), '\n')
end

vim.cmd.edit('Main.jack')
await('a warning', function() return headlines():find('unknown subroutine `Output.printint`') end)

vim.fn.search('printint')
vim.lsp.buf.code_action({ apply = true })
await('the quick fix', function() return headlines() == '' end)

-- Ctrl+X Ctrl+O in a statement that is half typed. The rest is typed once the menu has come.
local function type_keys(keys, mode) vim.api.nvim_feedkeys(vim.keycode(keys), mode, false) end
local timer, ticks = assert(vim.uv.new_timer()), 0
timer:start(20, 20, vim.schedule_wrap(function()
  ticks = ticks + 1
  if not timer:is_closing() and (vim.api.nvim_get_current_line():find('move') or ticks > 3000) then
    timer:close()
    type_keys('<C-y>(1, 2);<Esc>', 'nt')
  end
end))
vim.o.autoindent = true
type_keys('odo ball.m<C-x><C-o>', 'ntx!')

vim.fn.search('Ball\\.new')
vim.lsp.buf.rename('Dot')
await('the rename', function() return vim.uv.fs_stat('Dot.jack') end)
vim.cmd.wall()

await('the ROM words', function()
  local lens = vim.lsp.codelens.get({ bufnr = 0 })[1]
  return lens and lens.lens.command.title:find('of 32,768')
end)
await('a clean program', function() return headlines() == '' end)
