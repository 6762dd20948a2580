//! A tick each millisecond, between which the CPU sleeps.

use core::cell::RefCell;
use core::sync::atomic::{AtomicBool, Ordering};

use critical_section::Mutex;
use esp_hal::peripherals::TIMG0;
use esp_hal::time::Duration;
use esp_hal::timer::PeriodicTimer;
use esp_hal::timer::timg::TimerGroup;
use esp_hal::{Blocking, handler};

static TIMER: Mutex<RefCell<Option<PeriodicTimer<Blocking>>>> = Mutex::new(RefCell::new(None));
static HAS_TICKED: AtomicBool = AtomicBool::new(false);

pub fn start(group: TIMG0<'static>) {
    let mut timer = PeriodicTimer::new(TimerGroup::new(group).timer0);
    timer.set_interrupt_handler(on_tick);
    critical_section::with(|token| {
        timer.listen();
        (timer.start(Duration::from_millis(1))).expect("the timer can count that far");
        TIMER.replace(token, Some(timer));
    });
}

/// Until the next tick, however many have been missed.
pub fn wait() {
    HAS_TICKED.store(false, Ordering::Relaxed);
    while !HAS_TICKED.load(Ordering::Relaxed) {
        esp_hal::interrupt::wait_for_interrupt();
    }
}

#[handler]
fn on_tick() {
    critical_section::with(|token| {
        if let Some(timer) = TIMER.borrow_ref_mut(token).as_mut() {
            timer.clear_interrupt();
        }
    });
    HAS_TICKED.store(true, Ordering::Relaxed);
}
