//! A client that plays Armada with no pause for thought.

use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use battleship_rules::armada::wire::{self, Fleet, Join, Session, Standing, Status, Turn, View};
use battleship_rules::armada::{BOARD, MAX_PLAYERS, Move, Path, Ship, random_fleet};
use battleship_rules::{Name, Rng};
use serde::{Serialize, de::DeserializeOwned};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

enum Next {
    Join,
    Place,
    Poll,
    Look,
    Send(Turn),
}

pub struct Player {
    pub acknowledged: Vec<Turn>,
    name: Name,
    server: SocketAddr,
    token: String,
    rng: Rng,
    next: Next,
}

impl Player {
    pub fn new(number: usize, server: SocketAddr) -> Result<Self> {
        Ok(Self {
            acknowledged: Vec::new(),
            name: format!("p{number}").parse()?,
            server,
            token: String::new(),
            rng: Rng::new(number as u64),
            next: Next::Join,
        })
    }

    /// Makes one request.
    pub async fn act(&mut self) -> Result<()> {
        let user = self.name;
        self.next = match &self.next {
            Next::Join => {
                let session: Session = self.post(wire::JOIN, &Join { user, key: None }).await?;
                self.token = session.token;
                Next::Place
            }
            Next::Place => {
                let ships = self.fleet().iter().map(Into::into).collect();
                after(self.post(wire::FLEET, &Fleet { user, ships }).await?)
            }
            Next::Poll => after(self.request("GET", wire::STATUS, "").await?),
            Next::Look => {
                let view = self.request("GET", wire::VIEW, "").await?;
                Next::Send(self.turn(&view).context("no opponent is left")?)
            }
            Next::Send(turn) => {
                let standing = self.post(wire::TURN, turn).await?;
                self.acknowledged.push(turn.clone());
                after(standing)
            }
        };
        Ok(())
    }

    fn fleet(&mut self) -> Vec<Ship> {
        let mut ships = random_fleet(&mut self.rng);
        for ship in &mut ships {
            let path = self
                .rng
                .choose(BOARD.cells())
                .and_then(|corner| Path::between(ship.at, corner));
            *ship = Ship::new(ship.placement(), path).unwrap_or(*ship);
        }
        ships
    }

    /// A shot and a spy, which a round's income just pays for.
    fn turn(&mut self, view: &View) -> Option<Turn> {
        let target = self.rng.choose(&view.opponents)?.name;
        let (x, y) = self.rng.choose(BOARD.cells())?.into();
        let moves = vec![
            Move::Shoot { x, y, target },
            Move::Spy { x: y, y: x, target },
        ];
        Some(Turn {
            user: self.name,
            round: view.standing.round,
            moves,
        })
    }

    async fn post<T: DeserializeOwned>(&self, path: &str, body: &impl Serialize) -> Result<T> {
        self.request("POST", path, &serde_json::to_string(body)?)
            .await
    }

    async fn request<T: DeserializeOwned>(
        &self,
        method: &str,
        path: &str,
        body: &str,
    ) -> Result<T> {
        let (token, length) = (&self.token, body.len());
        let request = format!(
            "{method} {path} HTTP/1.1\r\nHost: load\r\nConnection: close\r\n\
             Authorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        let mut stream = TcpStream::connect(self.server).await?;
        stream.write_all(request.as_bytes()).await?;
        let mut reply = String::with_capacity(2048);
        stream.read_to_string(&mut reply).await?;
        let (head, body) = reply
            .split_once("\r\n\r\n")
            .context("the reply was cut off")?;
        ensure!(
            head.starts_with("HTTP/1.1 200"),
            "{path} was refused: {body}"
        );
        Ok(serde_json::from_str(body)?)
    }
}

/// Nobody moves until the room is full, since a resolved round would shut the others out.
fn after(standing: Standing) -> Next {
    let full = standing.players.len() == MAX_PLAYERS;
    if full && standing.status == Status::Move {
        Next::Look
    } else {
        Next::Poll
    }
}
