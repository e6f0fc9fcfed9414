load Chip.hdl, output-list in out;
set in 1, eval, output;
