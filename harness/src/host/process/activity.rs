//! Tells from Linux's `/proc` whether processes have anything left to do.
//!
//! One look cannot tell: a thread that was seen asleep may be woken by one that is seen later. But
//! if all sleep at two looks, and none has been scheduled in between, none can wake another.

use std::fs;
use std::sync::OnceLock;

/// The threads of some processes and of all their descendants, each with its `schedstat`.
#[derive(Clone, Default, PartialEq)]
pub struct Activity(Vec<(u32, String)>);

/// Whether this system has all that [`Activity`] needs.
pub fn is_visible() -> bool {
    static IS_VISIBLE: OnceLock<bool> = OnceLock::new();
    *IS_VISIBLE.get_or_init(|| {
        let counts = fs::read_to_string("/proc/thread-self/schedstat");
        counts.is_ok_and(|counts| counts.contains(|c| matches!(c, '1'..='9')))
            && fs::read("/proc/thread-self/children").is_ok()
    })
}

pub fn exists(process: u32) -> bool {
    fs::exists(format!("/proc/{process}")).unwrap_or(false)
}

impl Activity {
    /// `None` unless all sleep. One that waits for the disk does not.
    pub fn while_asleep(root: u32) -> Option<Self> {
        let (mut threads, mut processes) = (Vec::new(), vec![root]);
        while let Some(process) = processes.pop() {
            let tasks = fs::read_dir(format!("/proc/{process}/task"));
            for task in tasks.into_iter().flatten().flatten() {
                let read = |name| fs::read(task.path().join(name)).unwrap_or_default();
                let text = |name| String::from_utf8_lossy(&read(name)).into_owned();
                // A program's name may have any byte, so the state is found from the end.
                let stat = read("stat");
                let state = stat.rsplit(|&byte| byte == b')').next()?.get(1);
                if matches!(state, Some(b'R' | b'D') | None) {
                    return None;
                }
                threads.push((task.file_name().to_str()?.parse().ok()?, text("schedstat")));
                processes.extend(text("children").split(' ').flat_map(str::parse::<u32>));
            }
        }
        Some(Self(threads))
    }
}
