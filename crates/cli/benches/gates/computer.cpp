// A Hack computer round Verilator's model of a CPU: computer ROM.hack CYCLES
// It prints RAM as `hack run --dump 0:16383` does.
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <string>

#include "VCPU.h"

static uint16_t rom[1 << 15], ram[1 << 15];

int main(int, char **arguments) {
    std::ifstream file(arguments[1]);
    std::string line;
    for (int address = 0; file >> line; address++) rom[address] = std::stoi(line, nullptr, 2);
    VCPU cpu;
    cpu.reset = cpu.clk = 0;
    cpu.eval();
    for (long left = std::stol(arguments[2]); left > 0; left--) {
        cpu.instruction = rom[cpu.pc];
        cpu.inM = ram[cpu.addressM];
        cpu.clk = 0;
        cpu.eval();
        if (cpu.writeM && cpu.addressM < 24576) ram[cpu.addressM] = cpu.outM;
        cpu.clk = 1;
        cpu.eval();
    }
    for (int address = 0; address < 1 << 14; address++) printf("%d %d\n", address, int16_t(ram[address]));
}
