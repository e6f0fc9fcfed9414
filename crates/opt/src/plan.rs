//! How one attempt at a build weighs speed against size.
//!
//! Heat is the number of loops round a piece of code, those of its callers included.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Plan {
    /// Data in code colder than this goes into the ROM table.
    data_heat: u32,
    /// Code colder than this is made small.
    code_heat: u32,
}

const ALL: u32 = u32::MAX;

impl Plan {
    pub const FASTEST: Plan = Plan { data_heat: 1, code_heat: 1 };
    pub const SMALLEST: Plan = Plan { data_heat: ALL, code_heat: ALL };

    /// Each gives up a little more speed than the last, the coldest code's first.
    pub const BETWEEN: [Plan; 5] = [
        Plan { data_heat: 2, code_heat: 1 },
        Plan { data_heat: 2, code_heat: 2 },
        Plan { data_heat: ALL, code_heat: 2 },
        Plan { data_heat: ALL, code_heat: 3 },
        Plan { data_heat: ALL, code_heat: 5 },
    ];

    pub fn packs_data(self, heat: u32) -> bool {
        heat < self.data_heat
    }

    /// Whether hot code may have a second copy, for objects that lie outside the heap.
    pub fn checks_objects(self) -> bool {
        self == Plan::FASTEST
    }

    pub fn wants_speed(self, heat: u32) -> bool {
        heat >= self.code_heat
    }
}
