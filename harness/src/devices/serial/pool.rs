//! The units of a run, lent to its scenarios in turn.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use shakedown_sim::{Chip, Firmware};

use super::loader::Progress;
use super::matching::{Offer, Requirement, assign};
use super::proxy::Proxy;
use super::{BenchFile, Bind, Layout, Preparation, Unit, WipeRules, trouble};
use crate::diagnostics::{Diagnostic, Outcome, Problem, counted};
use crate::host::threads::map_in_parallel;
use crate::lock;
use crate::services::ServiceTable;
use crate::services::server::{DEFAULT_NAME, HOST_NAME, ServerConfig};

/// How a run uses its units.
pub struct Usage {
    /// Otherwise they run the firmware that they have.
    pub flashes: bool,
    /// A board that cannot be a unit is simulated, and does not skip its scenario.
    pub mixes: bool,
    pub rules: WipeRules,
}

/// A unit, and what stays with it for the whole run.
pub(super) struct PooledUnit {
    pub unit: Unit,
    /// For each service that firmware can reach, in their order.
    pub proxies: Vec<Arc<Proxy>>,
}

struct Inventory {
    free: Vec<PooledUnit>,
    unplugged: Vec<PooledUnit>,
    lent: Vec<Offer>,
}

fn offers(units: &[PooledUnit]) -> Vec<Offer> {
    units.iter().map(|it| it.unit.offer()).collect()
}

impl Inventory {
    fn present(&self) -> Vec<Offer> {
        [offers(&self.free), self.lent.clone()].concat()
    }

    fn all(&self) -> Vec<Offer> {
        [self.present(), offers(&self.unplugged)].concat()
    }
}

pub struct Pool {
    /// How many units the run began with.
    pub size: usize,
    /// Whether all units share one proxy, so that scenarios must take turns.
    pub is_single_file: bool,
    pub password: String,
    ssid: Option<String>,
    /// For each proxy, the setting that tells the firmware of it.
    proxy_settings: Vec<Option<String>>,
    /// What units call this machine.
    host: String,
    pub usage: Usage,
    inventory: Mutex<Inventory>,
    returned: Condvar,
    images: Mutex<HashMap<String, Arc<Layout>>>,
}

impl Pool {
    /// `bind` is what `--bind` says, and counts only if firmware can reach any of the `services`.
    pub fn new(
        units: Vec<Unit>,
        bench: &BenchFile,
        (bind, services): (Option<Bind>, &ServiceTable),
        usage: Usage,
    ) -> Outcome<Arc<Self>> {
        let (ssid, password) = bench.network()?.unzip();
        let Bind(address, port) = bind
            .or(bench.host)
            .unwrap_or(Bind(Ipv4Addr::LOCALHOST, None));
        let port = port.or(bench.host.and_then(|host| host.1));
        bench.check_ports(services)?;
        let exposed = Vec::from_iter(services.iter().filter(|it| it.is_exposed()));
        let has_server = !exposed.is_empty();
        let host = match bench.host.map_or(address, |host| host.0) {
            // Only a simulated board can reach the host's loopback, and it does so by this name.
            host if host.is_loopback() => HOST_NAME.to_owned(),
            host if host.is_unspecified() && has_server => {
                let error = Diagnostic::new(format!("units cannot connect to {host}"));
                return Err(error.help("bind to this machine's own address, or give it as `host` in the bench file").into());
            }
            host => host.to_string(),
        };
        let is_usual = |it: &ServerConfig| it.name == DEFAULT_NAME || exposed.len() == 1;
        let fixed = |it: &ServerConfig| bench.port_of(&it.name).or(port.filter(|_| is_usual(it)));
        let setting = |it: &&Arc<ServerConfig>| {
            (it.name == DEFAULT_NAME || bench.port_of(&it.name).is_none()).then(|| it.name.clone())
        };
        let is_single_file = !units.is_empty() && exposed.iter().any(|it| fixed(it).is_some());
        let mut pooled_units = Vec::<PooledUnit>::new();
        for unit in units {
            let listen = |it: &&Arc<ServerConfig>| Proxy::listen(address, fixed(it)).map(Arc::new);
            let proxies = match pooled_units.first().filter(|_| is_single_file) {
                Some(first) => first.proxies.clone(),
                None => exposed.iter().map(listen).collect::<Outcome<_>>()?,
            };
            pooled_units.push(PooledUnit { unit, proxies });
        }
        Ok(Arc::new(Self {
            size: pooled_units.len(),
            is_single_file,
            proxy_settings: exposed.iter().map(setting).collect(),
            password: password.unwrap_or_default(),
            ssid,
            host,
            usage,
            inventory: Mutex::new(Inventory {
                lent: Vec::new(),
                free: pooled_units,
                unplugged: Vec::new(),
            }),
            returned: Condvar::new(),
            images: Mutex::default(),
        }))
    }

    /// Whether there is a real unit that has been given no way to the server.
    pub fn is_cut_off(&self) -> bool {
        let is_real = |it: &PooledUnit| {
            !it.proxies.is_empty() && it.unit.port().is_some_and(|at| at.usb.is_some())
        };
        self.host == HOST_NAME && lock(&self.inventory).free.iter().any(is_real)
    }

    pub fn layout(&self, key: &str, firmware: &Firmware) -> Arc<Layout> {
        let mut images = lock(&self.images);
        let layout = || Arc::new(Layout::of_image(firmware));
        Arc::clone(images.entry(key.to_owned()).or_insert_with(layout))
    }

    /// Does something with every unit at once, before any is lent.
    pub fn with_each(&self, act: impl Fn(&mut Unit) -> Outcome + Sync) -> Outcome {
        let mut inventory = lock(&self.inventory);
        map_in_parallel(&mut inventory.free, |pooled| act(&mut pooled.unit)).map(drop)
    }

    /// Closes the ports of the units that have no use in this run.
    pub fn leave_out(&self, names: &[String]) {
        (lock(&self.inventory).free).retain(|it| !names.contains(&it.unit.name));
    }

    /// How many of the run's units can be a board with this chip.
    pub fn count(&self, chip: Chip) -> usize {
        let all = lock(&self.inventory).all().into_iter();
        all.filter(|it| it.chip.is_none_or(|own| own == chip))
            .count()
    }

    /// Whether the run has a unit for each physical board.
    pub fn can_serve(&self, boards: &[Option<Requirement>]) -> bool {
        let boards = Vec::from_iter(boards.iter().flatten().copied());
        assign(&boards, &lock(&self.inventory).all()).is_some()
    }

    pub fn prepare(
        &self,
        unit: &mut Unit,
        images: &[Arc<Layout>],
        progress: &dyn Progress,
    ) -> Outcome<Preparation> {
        unit.prepare(images, (self.usage.flashes, &self.usage.rules), progress)
    }

    /// Gives each unit the flash that the run found, once all are back. Returns what went wrong.
    pub fn restore<P: Progress>(&self, watch: impl Fn(&Unit) -> P + Sync) -> Vec<Problem> {
        let Inventory {
            free, unplugged, ..
        } = &mut *lock(&self.inventory);
        let units = free.iter_mut().chain(unplugged).map(|it| &mut it.unit);
        let results = map_in_parallel(units, |unit| Ok(unit.restore(&watch(unit)).err()));
        results.into_iter().flatten().flatten().collect()
    }

    /// What a unit must be told to reach its scenario's services.
    pub(super) fn settings(&self, pooled: &PooledUnit) -> BTreeMap<String, String> {
        let network = self
            .ssid
            .iter()
            .flat_map(|ssid| [("ssid", ssid.clone()), ("password", self.password.clone())]);
        let proxies = self.proxy_settings.iter().zip(&pooled.proxies);
        let server = proxies.filter_map(|(name, proxy)| {
            Some((name.as_deref()?, format!("{}:{}", self.host, proxy.port)))
        });
        network
            .chain(server)
            .map(|(key, value)| (key.to_owned(), value))
            .collect()
    }

    /// Waits until there is a free unit for each physical board.
    pub fn allocate(self: &Arc<Self>, boards: &[Option<Requirement>]) -> Outcome<Allocation> {
        let wanted = Vec::from_iter(boards.iter().flatten().copied());
        let choose = |it: &Inventory| assign(&wanted, &offers(&it.free));
        let may_come =
            |it: &mut Inventory| choose(it).is_none() && assign(&wanted, &it.present()).is_some();
        let inventory = self.returned.wait_while(lock(&self.inventory), may_come);
        let mut inventory = inventory.unwrap_or_else(PoisonError::into_inner);
        let Some(places) = choose(&inventory) else {
            let present = inventory.present();
            let left = present
                .iter()
                .filter(|&&unit| wanted.iter().any(|&it| unit.meets(it)));
            return Err(trouble(
                format!(
                    "the scenario needs {}, and the bench is down to {}",
                    counted(wanted.len(), "unit"),
                    left.count()
                ),
                "plug in what was unplugged, and run again",
            ));
        };
        let mut free = Vec::from_iter(inventory.free.drain(..).map(Some));
        let lend = |place: usize| {
            let pooled = free[place].take().expect("each board has its own");
            let offer = pooled.unit.offer();
            inventory.lent.push(offer);
            Lease {
                pooled: Some(pooled),
                offer,
                pool: Arc::clone(self),
            }
        };
        let leases = places.into_iter().map(lend).collect();
        inventory.free = free.into_iter().flatten().collect();
        Ok(Allocation {
            is_physical: boards.iter().map(Option::is_some).collect(),
            leases,
        })
    }
}

/// For a run that ends early, by an error or a panic.
impl Drop for Pool {
    fn drop(&mut self) {
        for problem in self.restore(|_| ()) {
            _ = writeln!(io::stderr(), "{}", problem.render(false));
        }
    }
}

/// For each board, whether it is physical; and the units for those that are.
#[derive(Default)]
pub struct Allocation {
    pub(super) is_physical: Vec<bool>,
    pub(super) leases: Vec<Lease>,
}

impl Allocation {
    pub fn is_empty(&self) -> bool {
        self.leases.is_empty()
    }
}

/// Dropping it gives the unit back.
pub struct Lease {
    pooled: Option<PooledUnit>,
    /// As the inventory has it.
    offer: Offer,
    pub(super) pool: Arc<Pool>,
}

impl Lease {
    pub(super) fn pooled(&mut self) -> &mut PooledUnit {
        self.pooled.as_mut().expect("it leaves only when dropped")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut inventory = lock(&self.pool.inventory);
        match self.pooled.take() {
            Some(pooled) if pooled.unit.port().is_some() => inventory.free.push(pooled),
            gone => inventory.unplugged.extend(gone),
        }
        if let Some(place) = inventory.lent.iter().position(|&offer| offer == self.offer) {
            inventory.lent.remove(place);
        }
        self.pool.returned.notify_all();
    }
}
