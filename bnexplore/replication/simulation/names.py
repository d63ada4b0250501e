"""Plain names for what a simulation shows: ALARM's variables, and the methods."""

from bnexplore.replication.simulation.generator import Generator, alarm
from bnexplore.replication.simulation.methods import NAMES, Run
from bnexplore.replication.simulation.settings import BELIEFS

_METHODS = {
    "exact": "Weighing all networks",
    "random": "Sampling",
    "prior": "Sampling",
    "preprior": "Guided sampling",
    "partition": "Sampling in layers",
    "k2": "One search in a random order",
    "pc": "Tests of independence",
}
_ALARM = {
    "ANAPHYLAXIS": "Anaphylaxis",
    "ARTCO2": "Arterial CO2",
    "BP": "Blood pressure",
    "CATECHOL": "Catecholamine",
    "CO": "Cardiac output",
    "CVP": "Central venous pressure",
    "DISCONNECT": "Disconnection",
    "ERRCAUTER": "Cautery artefact",
    "ERRLOWOUTPUT": "Low-output artefact",
    "EXPCO2": "Expired CO2",
    "FIO2": "Inspired oxygen",
    "HISTORY": "History",
    "HR": "Heart rate",
    "HRBP": "Heart rate by BP",
    "HREKG": "Heart rate by ECG",
    "HRSAT": "Heart rate by oximeter",
    "HYPOVOLEMIA": "Hypovolaemia",
    "INSUFFANESTH": "Too little anaesthetic",
    "INTUBATION": "Intubation",
    "KINKEDTUBE": "Kinked tube",
    "LVEDVOLUME": "LV diastolic volume",
    "LVFAILURE": "LV failure",
    "MINVOL": "Minute volume",
    "MINVOLSET": "Set minute volume",
    "PAP": "Pulmonary pressure",
    "PCWP": "Wedge pressure",
    "PRESS": "Airway pressure",
    "PULMEMBOLUS": "Pulmonary embolus",
    "PVSAT": "Pulmonary saturation",
    "SAO2": "Arterial saturation",
    "SHUNT": "Shunt",
    "STROKEVOLUME": "Stroke volume",
    "TPR": "Peripheral resistance",
    "VENTALV": "Alveolar ventilation",
    "VENTLUNG": "Lung ventilation",
    "VENTMACH": "Ventilator output",
    "VENTTUBE": "Tube ventilation",
}


def variable_labels(generator: Generator) -> dict[str, str]:
    """A user's own network keeps its names."""
    return _ALARM if generator is alarm() else {name: name for name in generator.nodes}


def run_name(run: Run) -> str:
    """What the method does, and then the paper's name for it."""
    beliefs = f" with {BELIEFS[run.beliefs].label.lower()} beliefs" if run.beliefs else ""
    return f"{_METHODS[run.method]}{beliefs} ({NAMES[run.method]})"
