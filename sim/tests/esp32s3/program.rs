//! Programs for both cores, as applications for the default bootloader.

use std::time::Duration;

use shakedown_sim::{BoardSpec, Chip, Diagram, Firmware, Network, World};

/// A program has its constants here, and then each core's code.
const LITERALS: u32 = 0x4038_0000;
pub const CODE: [u32; 2] = [LITERALS + 0x100, LITERALS + 0x200];
/// Each core's own count, and one that they share.
pub const COUNTS: u32 = 0x3fca_0000;
const CORE_1_CONTROL_0: u32 = 0x600c_0000;
const CORE_1_CONTROL_1: u32 = 0x600c_0004;
pub const BOOTED: Duration = Duration::from_millis(150);
pub const ILL: u32 = 0;
pub const WAITI: u32 = 0x7000;

#[derive(Default)]
pub struct Program {
    literals: Vec<u32>,
    /// Every instruction has three bytes.
    pub code: [Vec<u32>; 2],
}

impl Program {
    /// Core 0 has just let core 1 go.
    pub fn of_both_cores() -> Self {
        let mut program = Self::default();
        program.store(0, CORE_1_CONTROL_1, CODE[1]);
        program.store(0, CORE_1_CONTROL_0, 0b010);
        program
    }

    pub fn l32r(&mut self, core: usize, register: u32, value: u32) {
        let literal = LITERALS + 4 * self.literals.len() as u32;
        let base = (CODE[core] + 3 * self.code[core].len() as u32 + 3) & !3;
        self.literals.push(value);
        self.code[core].push((literal.wrapping_sub(base) / 4) << 8 | register << 4 | 1);
    }

    pub fn store(&mut self, core: usize, address: u32, value: u32) {
        self.l32r(core, 2, address);
        self.l32r(core, 3, value);
        self.code[core].push(0x6232); // s32i a3, a2, 0
    }

    /// Seven instructions a round, with no lock on the shared count.
    pub fn count_for_ever(&mut self, core: usize) {
        self.l32r(core, 2, COUNTS);
        for word in [core as u32, 2] {
            // l32i a3, a2, word; addi a3, a3, 1; s32i a3, a2, word
            self.code[core].extend([word << 16 | 0x2232, 0x1_c332, word << 16 | 0x6232]);
        }
        self.code[core].push((-22_i32 as u32) << 6 | 6); // j to the first l32i
    }

    fn application(&self) -> Vec<u8> {
        let mut iram: Vec<u8> = self
            .literals
            .iter()
            .flat_map(|it| it.to_le_bytes())
            .collect();
        for (start, code) in CODE.iter().zip(&self.code) {
            iram.resize((start - LITERALS) as usize, 0);
            iram.extend(
                code.iter()
                    .flat_map(|it| it.to_le_bytes().into_iter().take(3)),
            );
        }
        iram.resize(0x300, 0);
        let mut description = 0xabcd_5432_u32.to_le_bytes().to_vec();
        description.resize(256, 0);
        let mut image = [
            &[0xe9, 4, 2, 0x20],
            &CODE[0].to_le_bytes()[..],
            &[0xee, 0, 0, 0, 9],
        ]
        .concat();
        image.resize(24, 0);
        let mut checksum = 0xef;
        // The bootloader wants data and code to map, each as far into a page as it is in the flash.
        let segments = [
            (0x3c00_0020, description),
            (0x4201_0128, vec![0; 4]),
            (LITERALS, iram),
            (COUNTS, vec![0; 12]),
        ];
        for (address, data) in segments {
            image.extend(
                [address, data.len() as u32]
                    .map(u32::to_le_bytes)
                    .as_flattened(),
            );
            checksum = data.iter().fold(checksum, |sum, byte| sum ^ byte);
            image.extend(data);
        }
        image.resize(image.len() | 15, 0);
        image.push(checksum);
        image
    }

    pub fn board(&self, chip: Chip) -> BoardSpec {
        BoardSpec {
            firmware: Firmware::from_pieces("app.bin".as_ref(), &[(0, self.application())])
                .unwrap(),
            diagram: Diagram::bare_for(chip),
        }
    }

    /// A board with these attributes, parts and wires, on which core 0 has come to wait.
    pub fn idle_board(attributes: &str, parts: &str, wires: &str) -> World {
        let mut program = Self::default();
        program.code[0].push(WAITI);
        let devkit = Chip::Esp32s3.devkit();
        let text = format!(
            r#"{{ "parts": [{{ "type": "{devkit}", "id": "esp", "attrs": {{ {attributes} }} }}, {parts}],
                  "connections": [{wires}] }}"#
        );
        let board = BoardSpec {
            diagram: Diagram::parse(&text).unwrap(),
            ..program.board(Chip::Esp32s3)
        };
        let mut world = World::new(1, &[board], Network::default());
        world.run_until(BOOTED, None).unwrap();
        world
    }

    /// Runs to [`BOOTED`] in so many slices.
    pub fn run(&self, seed: u64, slices: u32) -> World {
        let mut world = World::new(seed, &[self.board(Chip::Esp32s3)], Network::default());
        for slice in 1..=slices {
            world.run_until(BOOTED * slice / slices, None).unwrap();
        }
        world
    }
}
