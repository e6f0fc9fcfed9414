//! Writes a netlist as one Verilog module. The names that we add have a `_`, which HDL's never have.

use std::fmt::Write;

use hack_hdl::MemoryKind;

use crate::netlist::{Block, BlockKind, Bus, Net, Netlist, Node, WORD_BITS};

/// The text takes about 70 bytes a gate.
pub(crate) const MOST_GATES: u64 = 2_000_000;

/// Those of IEEE 1800-2017 that are also names in HDL, and its built-in classes.
const KEYWORDS: &str = "alias always and assert assign assume automatic before begin bind bins \
    binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle checker class clocking cmos \
    config const constraint context continue cover covergroup coverpoint cross deassign default \
    defparam design disable dist do edge else end endcase endchecker endclass endclocking endconfig \
    endfunction endgenerate endgroup endinterface endmodule endpackage endprimitive endprogram \
    endproperty endsequence endspecify endtable endtask enum event eventually expect export extends \
    extern final for force foreach forever fork forkjoin function generate genvar global highz0 \
    highz1 if iff ifnone implements implies import incdir include initial inout input inside \
    instance int integer interconnect interface intersect join large let liblist library local \
    localparam logic longint macromodule matches medium modport module nand negedge nettype new \
    nexttime nmos nor noshowcancelled not notif0 notif1 null or output package packed parameter pmos \
    posedge primitive priority program property protected pull0 pull1 pulldown pullup pure rand \
    randc randcase randsequence rcmos real realtime ref reg release repeat restrict return rnmos \
    rpmos rtran rtranif0 rtranif1 scalared sequence shortint shortreal showcancelled signed small \
    soft solve specify specparam static string strong strong0 strong1 struct super supply0 supply1 \
    table tagged task this throughout time timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 \
    triand trior trireg type typedef union unique unique0 unsigned until untyped use uwire var \
    vectored virtual void wait wand weak weak0 weak1 while wildcard wire with within wor xnor xor \
    mailbox process semaphore";

/// A name that Verilog cannot take gets a `_` for each sign that is in the way, or at its end.
fn identifier(name: &str) -> String {
    let sign = |it: char| match it.is_ascii_alphanumeric() {
        true => it.to_string(),
        false => format!("_{:x}_", u32::from(it)),
    };
    let is_keyword = KEYWORDS.split_whitespace().any(|it| it == name);
    name.chars().map(sign).chain(is_keyword.then(|| "_".to_owned())).collect()
}

struct Module<'a> {
    netlist: &'a Netlist,
    clock: &'static str,
    /// Of the constants, the clock and the bits of the IN pins, which are the first nets.
    given: Vec<String>,
    ports: Vec<String>,
    /// The declarations, the gates, and what the clock does.
    sections: [String; 3],
}

pub(crate) fn module(name: &str, netlist: &Netlist) -> String {
    let pins = || netlist.inputs.iter().chain(&netlist.outputs);
    let clock = if pins().any(|pin| pin.name == "clk") { "clk_" } else { "clk" };
    let bits =
        netlist.inputs.iter().flat_map(|pin| (0..pin.bits.len()).map(move |it| bit(pin, it)));
    let given = ["1'b0", "1'b1", clock].map(str::to_owned).into_iter().chain(bits).collect();
    let ports = [("input", &netlist.inputs), ("output", &netlist.outputs)].into_iter().flat_map(
        |(way, pins)| pins.iter().map(move |it| port(way, it.bits.len(), &identifier(&it.name))),
    );
    let mut module =
        Module { netlist, clock, given, ports: ports.collect(), sections: Default::default() };
    module.gates();
    (0..).zip(&netlist.blocks).for_each(|(number, block)| module.block(number, block));
    module.finish(name)
}

fn bit(pin: &Bus<Net>, bit: usize) -> String {
    let name = identifier(&pin.name);
    if pin.bits.len() == 1 { name } else { format!("{name}[{bit}]") }
}

fn port(way: &str, width: usize, name: &str) -> String {
    if width == 1 { format!("{way} {name}") } else { format!("{way} [{}:0] {name}", width - 1) }
}

impl Module<'_> {
    fn net(&self, mut net: Net) -> String {
        while let Node::Wire(source) = self.netlist.nodes[net.index()] {
            net = source;
        }
        match self.netlist.nodes[net.index()] {
            Node::Given => self.given[net.index()].clone(),
            Node::Port(block) => {
                format!(
                    "out_{block}[{}]",
                    net.index() - self.netlist.blocks[block as usize].ports.start
                )
            }
            _ => format!("n_{}", net.0),
        }
    }

    fn word(&self, nets: &[Net]) -> String {
        format!("{{{}}}", Vec::from_iter(nets.iter().rev().map(|&it| self.net(it))).join(", "))
    }

    fn write(&mut self, lines: [String; 3]) {
        for (section, line) in self.sections.iter_mut().zip(lines).filter(|it| !it.1.is_empty()) {
            let _ = writeln!(section, "  {line}");
        }
    }

    fn gates(&mut self) {
        for (number, node) in self.netlist.nodes.iter().enumerate() {
            self.write(match *node {
                Node::Nand(a, b) => {
                    let gate = format!("assign n_{number} = ~({} & {});", self.net(a), self.net(b));
                    [format!("wire n_{number};"), gate, String::new()]
                }
                Node::FlipFlop(input) => {
                    let store = format!("  n_{number} <= {};", self.net(input));
                    [format!("reg n_{number} = 1'b0;"), String::new(), store]
                }
                _ => continue,
            });
        }
        for pin in &self.netlist.outputs {
            let line = format!("assign {} = {};", identifier(&pin.name), self.word(&pin.bits));
            self.write([String::new(), line, String::new()]);
        }
    }

    /// The keyboard and the first screen get ports, and a ROM is read from a file.
    fn block(&mut self, number: usize, block: &Block<Net>) {
        let out = format!("wire [15:0] out_{number};");
        let BlockKind::Memory(chip, kind) = block.kind else {
            self.add_port(port("input", WORD_BITS, "key_code"));
            return self.write([out, format!("assign out_{number} = key_code;"), String::new()]);
        };
        let (words, last) = (format!("{}_{number}", chip.name), (1 << block.prompt.len()) - 1);
        let word = format!("{words}[{}]", self.word(&block.prompt));
        let store = block.clocked.split_last().map_or(String::new(), |(&load, input)| {
            format!("  if ({}) {word} <= {};", self.net(load), self.word(input))
        });
        // Yosys takes minutes over such a loop, and lets it win over a file that is read after it.
        let zeroes = format!(
            "for (at_{number} = 0; at_{number} <= {last}; at_{number} = at_{number} + 1) {words}[at_{number}] = 0;"
        );
        let start = match kind {
            MemoryKind::Rom => format!("  initial $readmemb(ROM_FILE, {words});"),
            _ => format!("`ifndef SYNTHESIS\n  integer at_{number};\n  initial {zeroes}\n`endif"),
        };
        let declared = format!("reg [15:0] {words} [0:{last}];\n{start}\n  {out}");
        self.write([declared, format!("assign out_{number} = {word};"), store]);
        if kind == MemoryKind::Screen
            && self.add_port(port("input", block.prompt.len(), "screen_address"))
        {
            self.add_port(port("output", WORD_BITS, "screen_word"));
            let line = format!("assign screen_word = {words}[screen_address];");
            self.write([String::new(), line, String::new()]);
        }
    }

    /// Tells whether it is new.
    fn add_port(&mut self, port: String) -> bool {
        let is_new = !self.ports.contains(&port);
        self.ports.extend(is_new.then_some(port));
        is_new
    }

    fn finish(mut self, name: &str) -> String {
        let Netlist { nodes, blocks, inputs, outputs, .. } = self.netlist;
        let reads_clock =
            |node: &Node| matches!(node, Node::Nand(Net::CLOCK, _) | Node::Nand(_, Net::CLOCK));
        let [declarations, gates, stores] = &self.sections;
        let clocked = match stores.is_empty() {
            true => String::new(),
            false => format!("\n  always @(posedge {}) begin\n{stores}  end\n", self.clock),
        };
        let is_addressed = blocks.iter().any(|block| block.prompt.contains(&Net::CLOCK));
        if !stores.is_empty() || is_addressed || nodes.iter().any(reads_clock) {
            self.ports.insert(0, port("input", 1, self.clock));
        }
        let has_rom =
            blocks.iter().any(|it| matches!(it.kind, BlockKind::Memory(_, MemoryKind::Rom)));
        let parameter = if has_rom { " #(parameter ROM_FILE = \"rom.hack\")" } else { "" };
        let is_taken = inputs.iter().chain(outputs).any(|pin| pin.name == name);
        let (name, ports) =
            (identifier(name) + if is_taken { "_" } else { "" }, self.ports.join(",\n  "));
        format!(
            "// {name} as Nands and flip-flops, written by `hack build`.\n\
             /* verilator lint_off SYMRSVDWORD */\n\
             module {name}{parameter} (\n  {ports}\n);\n{declarations}\n{gates}{clocked}endmodule\n"
        )
    }
}
