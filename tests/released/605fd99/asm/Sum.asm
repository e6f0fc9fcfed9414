// For ever: adds the keyboard to RAM[0], counts in RAM[1], and shows the sum on the screen.
(READ)
    @KBD
    D=M
    @R0
    MD=D+M
(SHOW)
    @SCREEN
    M=D
    @R1
    M=M+1
    @READ
    0;JMP
