//! Where the boards synchronize: their messages go to the gateway, and its answers come back.

use super::World;
use crate::board::Board;
use crate::net::{Deliveries, Gateway, GatewayError, Receiver};
use crate::time::Time;

/// A connection is not read while its board has this much still to take.
const MAX_BACKLOG: usize = 64 * 1024;

type Taken<T = ()> = Result<T, GatewayError>;

fn receiver(board: &Board) -> Receiver {
    let link = board.link_ref();
    Receiver {
        has_joined: link.has_joined(),
        has_room: link.backlog() < MAX_BACKLOG,
    }
}

impl World {
    pub(super) fn look_at_host(&mut self) -> Taken {
        let now = self.now;
        self.ask(|gateway, boards| gateway.look(now, boards))
    }

    pub(super) fn synchronize(&mut self) -> Taken {
        let (mut messages, now) = (Vec::new(), self.now);
        for (index, board) in self.boards.iter_mut().enumerate() {
            messages.extend(std::iter::from_fn(|| {
                Some((index, board.link().take_message(now)?))
            }));
        }
        messages.sort_by_key(|(board, message)| (message.at, *board));
        for (board, message) in messages {
            let at = message.at;
            self.fire_timers(at)?;
            self.ask(|gateway, boards| Ok(gateway.overhear(at, boards)))?;
            self.ask(|gateway, _| Ok([(board, gateway.handle(board, message)?)].into()))?;
            self.ask(|gateway, boards| gateway.react(at, boards))?;
        }
        self.fire_timers(now)?;
        if self.gateway.pace(now) {
            self.ask(|gateway, boards| Ok(gateway.collect(now, boards)))?;
        }
        Ok(())
    }

    fn fire_timers(&mut self, until: Time) -> Taken {
        while let Some(at) = Some(self.gateway.next_timer()).filter(|&at| at <= until) {
            self.ask(|gateway, boards| gateway.fire_timers(at, boards))?;
        }
        Ok(())
    }

    /// Gives the boards what the gateway answers.
    fn ask(
        &mut self,
        question: impl FnOnce(&mut Gateway, &dyn Fn(usize) -> Receiver) -> Taken<Deliveries>,
    ) -> Taken {
        let deliveries = question(&mut self.gateway, &|board| receiver(&self.boards[board]))?;
        for (board, delivery) in deliveries {
            if let Some(kept) = &mut self.exchanges {
                kept.extend(delivery.exchanges);
            }
            let link = self.boards[board].link();
            for message in delivery.messages {
                link.post(message);
            }
            for (at, event) in delivery.events {
                link.report(at, event);
            }
        }
        Ok(())
    }
}
