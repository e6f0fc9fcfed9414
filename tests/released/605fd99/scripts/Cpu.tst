load Add.asm, output-file Cpu.out, compare-to Cpu.cmp,
output-list RAM[0]%D1.6.1 D%X1.4.1 A%B1.16.1 PC%D1.2.1 time%S1.4.1;
set RAM[0] %X10, set RAM[1] -3, echo "adding";
repeat 4 { ticktock; }
output;
while RAM[0] > 0 { ticktock; }
output;
