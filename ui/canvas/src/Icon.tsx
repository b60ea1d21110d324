/** A Material symbol, from the font that Streamlit ships. */
export function Icon({ name }: { name: string }) {
  return <span className="pb-icon" data-icon={name} aria-hidden />;
}

type ButtonProps = { icon: string; label: string; keys?: string; disabled?: boolean; onClick: () => void };

export function IconButton({ icon, label, keys, ...rest }: ButtonProps) {
  return (
    <button className="pb-button" aria-label={label} title={keys ? `${label} (${keys})` : label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
