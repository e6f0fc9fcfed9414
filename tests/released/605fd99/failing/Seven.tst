load Seven.asm, compare-to Seven.cmp, output-list RAM[0]%D1.6.1;
repeat 4 { ticktock; }
output;
