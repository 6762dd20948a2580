//! FAT, through the `fatfs` crate.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use fatfs::{FatType, FormatVolumeOptions, FsOptions};

use crate::{Budget, Error, Files, Tree, check_room, u16_at};

pub const SIGNATURE: u16 = 0xaa55;
pub const SIGNATURE_OFFSET: usize = 510;
const JUMPS: [u8; 2] = [0xeb, 0xe9];

pub fn is_formatted(volume: &[u8]) -> bool {
    u16_at(volume, SIGNATURE_OFFSET) == Some(SIGNATURE) && JUMPS.contains(&volume[0])
}

pub fn build(tree: &Tree, size: usize, sector: u16) -> Result<Vec<u8>, Error> {
    let mut volume = vec![0; size];
    build_on(Cursor::new(&mut volume[..]), tree, size, sector).map(|_| volume)
}

/// Tells whether it has become FAT32.
pub fn build_on(
    mut volume: impl Read + Write + Seek,
    tree: &Tree,
    size: usize,
    sector: u16,
) -> Result<bool, Error> {
    let format = FormatVolumeOptions::new()
        .bytes_per_sector(sector)
        .drive_num(0x80);
    // Small clusters waste least, as long as the table stays small.
    let cluster = (size >> 15)
        .next_power_of_two()
        .clamp(sector.into(), 32 << 10);
    let formatted = fatfs::format_volume(&mut volume, format.bytes_per_cluster(cluster as u32));
    formatted.map_err(|_| Error::Invalid(format!("{size} bytes are too few for FAT")))?;
    let (is_fat32, used) = fill(&mut volume, tree, cluster, false)?;
    mend_dots(&mut volume, used, cluster, is_fat32).or(Err(Error::Damaged))?;
    fill(&mut volume, tree, cluster, true)?;
    Ok(is_fat32)
}

/// Writes the folders, or else the files. Tells whether it is FAT32, and how many clusters are used.
fn fill(
    mut volume: impl Read + Write + Seek,
    tree: &Tree,
    cluster: usize,
    has_folders: bool,
) -> Result<(bool, u32), Error> {
    let system = volume
        .rewind()
        .and_then(|()| fatfs::FileSystem::new(volume, FsOptions::new()));
    let system = system.or(Err(Error::Damaged))?;
    let stats = || system.stats().or(Err(Error::Damaged));
    let all = stats()?.total_clusters();
    let size = |bytes: &Option<&[u8]>| bytes.map_or(1, <[u8]>::len).next_multiple_of(cluster);
    check_room(tree.values().map(size).sum(), all as usize * cluster)?;
    let mut seen = std::collections::BTreeSet::new();
    for (path, contents) in tree {
        let refusal = |why: String| Error::Invalid(format!("FAT cannot hold `{path}`: {why}"));
        if !seen.insert(path.to_uppercase()) {
            return Err(refusal("another name differs from it only in case".into()));
        }
        let written = match (contents, has_folders) {
            (Some(bytes), true) => {
                (system.root_dir().create_file(path)).and_then(|mut it| it.write_all(bytes))
            }
            (None, false) => system.root_dir().create_dir(path).map(drop),
            _ => Ok(()),
        };
        written.map_err(|why| refusal(why.to_string().to_lowercase()))?;
    }
    Ok((
        system.fat_type() == FatType::Fat32,
        all - stats()?.free_clusters(),
    ))
}

/// `fatfs` gives `.` and `..` long names, but they must be a folder's first two entries. So far the
/// first `used` clusters hold only folders.
fn mend_dots(
    mut volume: impl Read + Write + Seek,
    used: u32,
    cluster: usize,
    is_fat32: bool,
) -> io::Result<()> {
    const ENTRY: usize = 32;
    const DELETED: u8 = 0xe5;
    const FIRST_CLUSTER_HIGH: usize = 20;
    const FIRST_CLUSTER_LOW: usize = 26;
    const FAT32_ROOT: [Option<u16>; 2] = [Some(0), Some(2)];
    let mut boot = [0; 40];
    volume
        .rewind()
        .and_then(|()| volume.read_exact(&mut boot))?;
    // The fields of the BIOS parameter block.
    let field = |at| u64::from(u16_at(&boot, at).unwrap_or(0));
    let (bytes_per_sector, reserved, fats, root_entries) =
        (field(11), field(14), u64::from(boot[16]), field(17));
    let fat_size = if is_fat32 {
        field(36) | field(38) << 16
    } else {
        field(22)
    };
    let root = (root_entries * ENTRY as u64).next_multiple_of(bytes_per_sector);
    let data = (reserved + fats * fat_size) * bytes_per_sector + root;
    for number in 0..u64::from(used) {
        let (start, mut entries) = (
            SeekFrom::Start(data + number * cluster as u64),
            [[0; ENTRY]; 4],
        );
        volume
            .seek(start)
            .and_then(|_| volume.read_exact(entries.as_flattened_mut()))?;
        let [mut first_name, dot, mut second_name, mut dots] = entries;
        if dot.starts_with(b". ") {
            (first_name[0], second_name[0]) = (DELETED, DELETED);
            // The root is named as cluster 0.
            if is_fat32
                && [FIRST_CLUSTER_HIGH, FIRST_CLUSTER_LOW].map(|at| u16_at(&dots, at)) == FAT32_ROOT
            {
                dots[FIRST_CLUSTER_LOW] = 0;
            }
            let entries = [dot, dots, first_name, second_name];
            volume
                .seek(start)
                .and_then(|_| volume.write_all(entries.as_flattened()))?;
        }
    }
    Ok(())
}

pub fn read(volume: &[u8]) -> Option<Files> {
    read_from(Cursor::new(volume), volume.len())
}

pub fn read_from(volume: impl Read + Seek, size: usize) -> Option<Files> {
    let (mut files, mut budget) = (Files::new(), Budget::for_size(size));
    let reads_left = Cell::new(budget.0);
    let volume = ReadOnly(volume, &reads_left);
    let system = fatfs::FileSystem::new(volume, FsOptions::new()).ok()?;
    let mut folders = vec![(String::new(), system.root_dir())];
    while let Some((folder, entries)) = folders.pop() {
        for entry in entries.iter() {
            let entry = entry.ok()?;
            let (name, mut bytes) = (entry.file_name(), Vec::new());
            let path = format!("{folder}{name}");
            budget.spend(path.len() + entry.len() as usize)?;
            if entry.is_file() {
                entry.to_file().read_to_end(&mut bytes).ok()?;
                files.insert(path, Some(bytes));
            } else if ![".", ".."].contains(&&*name) {
                folders.push((format!("{path}/"), entry.to_dir()));
                files.insert(path, None);
            }
        }
    }
    Some(files)
}

/// It gives only so many bytes, since a damaged chain of clusters may have no end.
struct ReadOnly<'a, T>(T, &'a Cell<usize>);

impl<T: Read> Read for ReadOnly<'_, T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.1.get().checked_sub(buffer.len());
        self.1.set(left.ok_or(io::ErrorKind::InvalidData)?);
        self.0.read(buffer)
    }
}

impl<T: Seek> Seek for ReadOnly<'_, T> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl<T> Write for ReadOnly<'_, T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
