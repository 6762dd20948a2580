#[embedded_test::tests(default_timeout = 3)]
mod tests {
    use esp_hal::peripherals::Peripherals;

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn memory_is_copied_across_descriptors(p: Peripherals) {
        let (copy, copy_descriptors, original, descriptors) = esp_hal::dma_buffers!(10_000);
        original
            .iter_mut()
            .enumerate()
            .for_each(|(index, byte)| *byte = (index % 251) as u8);
        let copier = chip_tests::copier!(p.DMA_CH2);
        let mut copier = copier
            .with_descriptors(copy_descriptors, descriptors, Default::default())
            .unwrap();
        copier
            .start_transfer(copy, original)
            .unwrap()
            .wait()
            .unwrap();
        assert!(copy == original);
    }
}
