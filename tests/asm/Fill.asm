// Paints the screen over and over: black while a key is down, and white otherwise.
(FRAME)
    @KBD
    D=A
    @word           // the last word painted, from the bottom up
    M=D
    @colour
    M=0
    @KBD
    D=M
    @PAINT
    D;JEQ
    @colour
    M=-1
(PAINT)
    @colour
    D=M
    @word
    AM=M-1
    M=D
    D=A
    @SCREEN
    D=D-A
    @PAINT
    D;JGT
    @FRAME
    0;JMP
