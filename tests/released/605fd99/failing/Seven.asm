@7
D=A
@R0
M=D
