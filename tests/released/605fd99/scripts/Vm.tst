load Add.vm, output-file Vm.out, compare-to Vm.cmp,
output-list sp%D1.4.1 RAM[256]%D1.4.1 temp[1]%D1.4.1;
set sp 256, set local 300, set local[0] 5;
repeat 3 { vmstep; }
output;
vmstep, output;
