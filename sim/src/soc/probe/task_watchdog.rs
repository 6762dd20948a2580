//! Before version 5, ESP-IDF leaves its task watchdog running while no task has subscribed, and its
//! handler then only feeds it. The timer looks the same as in a real time-out, so the probe reads
//! the list of tasks. Images are often stripped: the list is found by what its owner points to.

use crate::bits::Field;
use crate::interconnect::Memory;

/// In the first word of the interrupt allocator's `vector_desc_t`.
const SOURCE: Field = Field(29, 22);

fn words<const N: usize>(bytes: &[u8]) -> Option<[u32; N]> {
    Some(bytes.as_chunks().0.first_chunk()?.map(u32::from_le_bytes))
}

/// The head of the list, if the bytes begin with the `twdt_config_t` of a source that is raised.
fn list_of_tasks(bytes: &[u8], memory: &Memory, is_raised: impl Fn(u32) -> bool) -> Option<u32> {
    let [list, 1..0x100_0000, 0 | 1, intr_handle] = words(bytes)? else {
        return None;
    };
    let [vector_desc, 0] = words(memory.read(intr_handle, 8)?)? else {
        return None;
    };
    let [description] = words(memory.read(vector_desc, 4)?)?;
    is_raised(SOURCE.of(description)).then_some(list)
}

pub fn watches_no_task(memory: &Memory, is_raised: impl Fn(u32) -> bool) -> bool {
    let ram = memory.own_ram();
    let places = (0..ram.len()).step_by(4);
    // One that was freed may still lie in the heap, with its empty list.
    let lists = places.filter_map(|place| list_of_tasks(&ram[place..], memory, &is_raised));
    lists.max() == Some(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{BlockRig, RAM};

    #[test]
    fn only_an_empty_list_of_the_raised_source_excuses_a_time_out() {
        let mut rig = BlockRig::new(());
        let is_excused =
            |rig: &BlockRig<()>, raised| watches_no_task(&rig.memory, |it| it == raised);
        assert!(!is_excused(&rig, 33));
        let [config, freed, handle, description, task] = [0, 1, 2, 3, 4].map(|n| RAM + 0x40 * n);
        rig.poke(description, &[SOURCE.with(33) | 0x2_0008]);
        rig.poke(handle, &[description, 0]);
        rig.poke(config, &[0, 5, 1, handle]);
        assert_eq!([is_excused(&rig, 33), is_excused(&rig, 35)], [true, false]);
        rig.poke(freed, &[0, 5, 1, handle]);
        rig.poke(config, &[task]);
        assert!(!is_excused(&rig, 33));
    }
}
