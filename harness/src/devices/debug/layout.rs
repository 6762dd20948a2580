//! Where a structure has its members, by an ELF's debug information.

use addr2line::gimli::{self, DW_AT_data_member_location, DW_AT_name, DW_TAG_structure_type};

use crate::devices::symbols::{DwarfBytes, dwarf};

/// By the first structure of this name that has all these members.
pub fn member_offsets<const N: usize>(
    file: &object::File,
    structure: &str,
    members: [&str; N],
) -> Option<[u32; N]> {
    let dwarf = dwarf(file).ok()?;
    let mut headers = dwarf.units();
    while let Some(header) = headers.next().ok()? {
        let found = (dwarf.unit(header).ok())
            .and_then(|unit| in_unit(unit.unit_ref(&dwarf), structure, members));
        if found.is_some() {
            return found;
        }
    }
    None
}

fn in_unit<const N: usize>(
    unit: gimli::UnitRef<DwarfBytes>,
    structure: &str,
    members: [&str; N],
) -> Option<[u32; N]> {
    let is_named = |entry: &gimli::DebuggingInformationEntry<_>, name: &str| {
        let own = entry.attr_value(DW_AT_name).map(|it| unit.attr_string(it));
        own.is_some_and(|it| it.is_ok_and(|it| it.slice() == name.as_bytes()))
    };
    let mut entries = unit.entries();
    while let Some(entry) = entries.next_dfs().ok()? {
        if entry.tag() != DW_TAG_structure_type || !is_named(entry, structure) {
            continue;
        }
        let mut tree = unit.entries_tree(Some(entry.offset())).ok()?;
        let (mut children, mut offsets) = (tree.root().ok()?.children(), [None; N]);
        while let Some(child) = children.next().ok()? {
            let member = child.entry();
            if let Some(index) = members.iter().position(|name| is_named(member, name)) {
                let offset = member.attr_value(DW_AT_data_member_location);
                offsets[index] = offset.and_then(|it| u32::try_from(it.udata_value()?).ok());
            }
        }
        if offsets.iter().all(Option::is_some) {
            return Some(offsets.map(Option::unwrap_or_default));
        }
    }
    None
}
