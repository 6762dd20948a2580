//! Fetches a version from the API, into the slot that is not running.

use alloc::format;

use embassy_net::Stack;
use embedded_io_async::{Read, Write};
use esp_println::println;

use crate::slots::Slots;
use crate::{Result, cannot, tls};

const API: (&str, u16) = ("api.acme.test", 443);
const SECTOR: usize = 4096;

pub async fn install(
    version: &str,
    stack: Stack<'_>,
    buffers: &mut tls::Buffers,
    slots: &mut Slots,
) -> Result {
    let mut api = tls::connect(stack, API, buffers).await?;
    let copied = copy(version, &mut api, slots).await;
    tls::close(api).await;
    copied.and_then(|()| slots.try_spare())?;
    println!("installed {version}");
    Ok(())
}

async fn copy(version: &str, api: &mut tls::Connection<'_>, slots: &mut Slots) -> Result {
    let request = format!(
        "GET /firmware/{version}.bin HTTP/1.1\r\nHost: {}\r\n\r\n",
        API.0
    );
    api.write_all(request.as_bytes())
        .await
        .map_err(cannot("ask"))?;
    api.flush().await.map_err(cannot("ask"))?;
    let mut buffer = [0; SECTOR];
    let length = read_head(api, &mut buffer).await?;
    for offset in (0..length).step_by(SECTOR) {
        let piece = &mut buffer[..SECTOR.min(length - offset)];
        api.read_exact(piece).await.map_err(cannot("download"))?;
        slots.write_spare(offset as u32, piece)?;
    }
    Ok(())
}

/// Returns the length of the body.
async fn read_head(api: &mut tls::Connection<'_>, buffer: &mut [u8]) -> Result<usize> {
    let mut length = 0;
    while !buffer[..length].ends_with(b"\r\n\r\n") {
        let next = buffer
            .get_mut(length..=length)
            .ok_or("the reply's head is too long")?;
        api.read_exact(next).await.map_err(cannot("download"))?;
        length += 1;
    }
    let mut headers = [httparse::EMPTY_HEADER; 24];
    let mut reply = httparse::Response::new(&mut headers);
    reply
        .parse(&buffer[..length])
        .map_err(cannot("understand the reply"))?;
    if reply.code != Some(200) {
        return Err(format!("status {}", reply.code.unwrap_or(0)));
    }
    let header = reply
        .headers
        .iter()
        .find(|it| it.name.eq_ignore_ascii_case("content-length"));
    let length = header.and_then(|it| str::from_utf8(it.value).ok()?.parse().ok());
    Ok(length
        .filter(|length| *length > 0)
        .ok_or("the reply has no image")?)
}
