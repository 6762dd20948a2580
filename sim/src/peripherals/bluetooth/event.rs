//! The events that the driver has queued, and the one that has the radio.
//!
//! The driver leaves each event the time that it needs at least. So an event always takes the radio
//! from the one before, and priorities play no part.

use std::collections::VecDeque;

use shakedown_ble::air::{Packet, Role};

use super::advertising::Advertising;
use super::clock::{SLOT, Stamp};
use super::connection::Connection;
use super::exchange::{Structure, cs, et};
use super::extended_advertising::ExtendedAdvertising;
use super::registers::{ADVERT_ABORT, ENTRY_IDX, SCAN_ABORT};
use super::scanning::{Purpose, Scanning};
use super::transceiver::{IFS, Next, Progress, Transceiver};
use super::{Core, interrupts};
use crate::event::EventKind;
use crate::interconnect::Context;
use crate::radio::ble::{Flight, Outcome, Window};
use crate::time::Time;

/// An event has the radio from so long before its start.
const PREFETCH: Time = IFS;
const TABLE_LENGTH: usize = 16;

#[derive(Clone)]
enum Activity {
    Advertising(Advertising),
    ExtendedAdvertising(ExtendedAdvertising),
    Scanning(Scanning),
    Connection(Connection),
}

impl Activity {
    /// The error names what is not modelled.
    fn new(entry: Structure, control: Structure, cx: &Context) -> Result<Self, &'static str> {
        let is_periodic = control.word(cs::SYNCWORD, cx) != Packet::ADVERTISING_ACCESS_ADDRESS;
        let is_auxiliary = entry.has(et::EXTAB, et::AE_NPS, cx);
        let legacy = |purpose| Self::Scanning(Scanning::new(purpose, false, false));
        let extended = |purpose| Self::Scanning(Scanning::new(purpose, true, is_auxiliary));
        Ok(match control.field(cs::CNTL, cs::FORMAT, cx) {
            2 => Self::Connection(Connection::new(Role::Central)),
            3 => Self::Connection(Connection::new(Role::Peripheral)),
            4 => Self::Advertising(Advertising::new(false)),
            5 => Self::Advertising(Advertising::new(true)),
            6 | 10 if is_periodic => return Err("periodic advertising"),
            6 => Self::ExtendedAdvertising(ExtendedAdvertising::default()),
            8 => legacy(Purpose::Passive),
            9 => legacy(Purpose::Active),
            10 => extended(Purpose::Passive),
            11 => extended(Purpose::Active),
            14 => legacy(Purpose::Initiating),
            15 => extended(Purpose::Initiating),
            28.. => return Err("the direct test mode"),
            _ => return Err("an unknown kind of event"),
        })
    }
}

#[derive(Clone)]
struct Event {
    entry: Structure,
    activity: Activity,
    progress: Progress,
    next: Next,
}

#[derive(Clone, Default)]
pub struct Events {
    /// Entries of the exchange table, with their starts.
    waiting: VecDeque<(Structure, Time)>,
    current: Option<Event>,
    has_warned: bool,
}

fn set_status(entry: Structure, status: u32, cx: &mut Context) {
    entry.modify(et::EXTAB, et::STATUS.mask(), et::STATUS.with(status), cx);
}

fn close(entry: Structure, status: u32, core: &mut Core, cx: &mut Context) {
    set_status(entry, status, cx);
    core.interrupts.raise(match status {
        et::SKIPPED => interrupts::SKIP,
        _ => interrupts::END,
    });
}

fn listen(window: Option<Window>, cx: &mut Context) {
    if let Some(air) = cx.outside.air() {
        air.listen(cx.now, window);
    }
}

fn switch_radio(is_on: bool, cx: &mut Context) {
    if let Some(meter) = cx.outside.meter() {
        meter.set_bluetooth(cx.now, is_on);
    }
}

impl Events {
    /// An event that comes too late to be fetched is skipped.
    pub fn push(&mut self, request: u32, core: &mut Core, cx: &mut Context) {
        let entry = core.memory.at(et::SIZE * ENTRY_IDX.of(request));
        let Some(entry) = entry.filter(|_| self.waiting.len() < TABLE_LENGTH) else {
            return;
        };
        let stamp = Stamp {
            half_slots: entry.word(et::RAWSTP, cx),
            fine: entry.get(et::FINESTP, cx),
        };
        let earliest = self.waiting.back().map_or(cx.now + PREFETCH, |it| it.1);
        match stamp.ahead_of(cx.now).filter(|&start| start >= earliest) {
            Some(start) => {
                set_status(entry, et::WAITING, cx);
                self.waiting.push_back((entry, start));
            }
            None => close(entry, et::SKIPPED, core, cx),
        }
    }

    /// Forgets all, and tells nobody.
    pub fn clear(&mut self, cx: &mut Context) {
        self.waiting.clear();
        self.current = None;
        listen(None, cx);
        switch_radio(false, cx);
    }

    pub fn abort(&mut self, requests: u32, core: &mut Core, cx: &mut Context) {
        let request = match self.current.as_ref().map(|event| &event.activity) {
            Some(Activity::Advertising(_) | Activity::ExtendedAdvertising(_)) => ADVERT_ABORT,
            Some(Activity::Scanning(_)) => SCAN_ABORT,
            _ => 0,
        };
        if requests & request != 0 {
            self.finish(et::ENDED, core, cx);
        }
    }

    fn next_fetch(&self) -> Time {
        (self.waiting.front()).map_or(Time::NEVER, |&(_, start)| start - PREFETCH)
    }

    pub fn next_event(&self) -> Time {
        let step = match self.current.as_ref().map(|event| event.next) {
            Some(Next::Wait(at) | Next::End(at)) => at,
            Some(Next::Listen(_)) | None => Time::NEVER,
        };
        step.min(self.next_fetch())
    }

    pub fn update(&mut self, core: &mut Core, cx: &mut Context) {
        while let at = self.next_event()
            && at <= cx.now
        {
            match self.current.as_ref().map(|event| event.next) {
                Some(Next::End(end)) if end <= at => self.finish(et::ENDED, core, cx),
                Some(Next::Wait(until)) if until <= at => self.proceed(at, None, core, cx),
                Some(_) => self.preempt(at, core, cx),
                None => self.begin(at, core, cx),
            }
        }
    }

    pub fn end_window(&mut self, outcome: &Outcome, core: &mut Core, cx: &mut Context) {
        match outcome {
            Outcome::Packet(flight) => self.proceed(flight.end, Some(flight), core, cx),
            Outcome::Silence { at } => self.proceed(*at, None, core, cx),
        }
        self.update(core, cx);
    }

    fn begin(&mut self, now: Time, core: &mut Core, cx: &mut Context) {
        let Some((entry, start)) = self.waiting.pop_front() else {
            return;
        };
        let Some(control) = core.memory.follow(2 * entry.get(et::CSPTR, cx)) else {
            return close(entry, et::SKIPPED, core, cx);
        };
        match Activity::new(entry, control, cx) {
            Ok(activity) => {
                set_status(entry, et::STARTED, cx);
                switch_radio(true, cx);
                self.current = Some(Event {
                    entry,
                    activity,
                    progress: Progress::new(control, start, cx),
                    next: Next::Wait(now),
                });
            }
            Err(feature) => {
                if !std::mem::replace(&mut self.has_warned, true) {
                    let warning = format!(
                        "the firmware uses {feature} of Bluetooth LE, which is not modelled: \
                        nothing is sent or received for it"
                    );
                    cx.outside.report(cx.now, EventKind::Warning(warning));
                }
                close(entry, et::ENDED, core, cx);
            }
        }
    }

    fn proceed(&mut self, now: Time, heard: Option<&Flight>, core: &mut Core, cx: &mut Context) {
        let Some(event) = &mut self.current else {
            return;
        };
        let radio = &mut Transceiver::new(now, &mut event.progress, core, cx);
        let next = match &mut event.activity {
            Activity::Advertising(it) => it.proceed(heard, radio),
            Activity::ExtendedAdvertising(it) => it.proceed(heard, radio),
            Activity::Scanning(it) => it.proceed(heard, radio),
            Activity::Connection(it) => it.proceed(heard, radio),
        };
        event.next = next.unwrap_or(Next::End(now));
        if let Next::Listen(window) = event.next {
            listen(Some(window), cx);
        }
    }

    /// A packet that has been settled is still sent.
    fn preempt(&mut self, now: Time, core: &mut Core, cx: &mut Context) {
        let Some(event) = &self.current else {
            return;
        };
        let priority = match event.entry.get(et::PRIOBW, cx) {
            slots if slots & et::IN_SLOTS != 0 => SLOT * (slots & !et::IN_SLOTS).into(),
            micros => Time::micros(micros.into()),
        };
        let status = match event.next {
            Next::End(_) => et::ENDED,
            _ if now + PREFETCH < event.progress.start + priority => et::ABORTED_UNDER_PRIORITY,
            _ => et::ABORTED_AFTER_PRIORITY,
        };
        self.finish(status, core, cx);
    }

    fn finish(&mut self, status: u32, core: &mut Core, cx: &mut Context) {
        if let Some(event) = self.current.take() {
            event.progress.write_counts(cx);
            listen(None, cx);
            switch_radio(false, cx);
            close(event.entry, status, core, cx);
        }
    }
}
