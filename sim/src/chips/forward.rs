//! Many of a chip's blocks are the logic of another chip's block behind other registers. Each such
//! holds the shared block, decodes its own registers into that one's, and leaves the rest to it.

/// Implements these methods of `Peripheral` by calling those of a field.
macro_rules! forward {
    ($field:ident: $($method:ident),+) => { $(forward!(@$method $field);)+ };
    (@update $field:ident) => {
        fn update(&mut self, cx: &mut Context) {
            self.$field.update(cx);
        }
    };
    (@updates_after_access $field:ident) => {
        fn updates_after_access(&self) -> bool {
            self.$field.updates_after_access()
        }
    };
    (@next_event $field:ident) => {
        fn next_event(&self) -> $crate::time::Time {
            self.$field.next_event()
        }
    };
    (@interrupts $field:ident) => {
        fn interrupts(&self) -> u32 {
            self.$field.interrupts()
        }
    };
    (@output $field:ident) => {
        fn output(&self, line: u32) -> Option<$crate::circuit::Drive> {
            self.$field.output(line)
        }
    };
    (@set_clock $field:ident) => {
        fn set_clock(&mut self, apb_period: Option<$crate::time::Time>, now: $crate::time::Time) {
            self.$field.set_clock(apb_period, now);
        }
    };
    (@wakes $field:ident) => {
        fn wakes(&self) -> bool {
            self.$field.wakes()
        }
    };
    (@has_running_watchdog $field:ident) => {
        fn has_running_watchdog(&self) -> bool {
            self.$field.has_running_watchdog()
        }
    };
    (@guard_boot $field:ident) => {
        fn guard_boot(&mut self, guards: bool, now: $crate::time::Time) {
            self.$field.guard_boot(guards, now);
        }
    };
    (@is_volatile $field:ident) => {
        fn is_volatile(&self, offset: u32) -> bool {
            self.$field.is_volatile(offset)
        }
    };
    (@interface $field:ident) => {
        fn interface(&mut self) -> Option<$crate::interconnect::Interface<'_>> {
            self.$field.interface()
        }
    };
}

pub(super) use forward;
